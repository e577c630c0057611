<script setup>
import { ref } from "vue";
import Card from "./Card.vue";
import Imprint from "./Imprint.vue";

const step = ref(0);
const name = ref("");
const rows = [1, 2];
</script>

<template>
  <div class="gallery">
    <button type="button" @click="step++">Next step</button>
    <button type="button" @click.prevent="step = 0">Reset</button>
    <output>Step {{ step }}</output>
    <input v-model="name" />
    <input v-model="name" placeholder="名前 🙂" :class="{ odd: step % 2 > 0 }" />
    <p v-if="step === 0">{{ step }}</p>
    <p v-else-if="step === 1">{{ step }}</p>
    <p v-else>{{ step }}</p>
    <template v-if="step % 2">
      <b>{{ step }}</b>
    </template>
    <template v-else>
      <b>{{ step }}</b>
    </template>
    <table>
      <tbody>
        <tr v-for="row in rows" :key="row">
          <td>{{ row }}</td>
          <td>{{ row < step ? "<td>" : step }}</td>
          <td><a :href="`#${row}`">Edit</a></td>
          <td><a :href="`#${row}`">Edit</a></td>
        </tr>
      </tbody>
    </table>
    <Card title="One">
      <span>{{ step }}</span>
      <span>{{ name }}</span>
    </Card>
    <Card title="Two">
      <template #default>
        <span>{{ step }}</span>
      </template>
    </Card>
    <component :is="step % 2 ? 'h4' : 'h5'">Dynamic</component>
    <Transition>
      <small v-show="step">Fades &amp; shows</small>
    </Transition>
    <Teleport to="body">
      <aside>Elsewhere</aside>
    </Teleport>
    <svg viewBox="0 0 10 10" width="10" aria-hidden="true">
      <linearGradient id="fade" />
      <path d="M0 0h10" />
    </svg>
    <img src="./logo.svg" alt="" />
    <img :src="`#${step}`" alt="" />
    <Imprint />
  </div>
</template>
