<script setup>
import { computed, ref } from "vue";
import { useCart } from "./cart.js";

defineProps({ name: String });
const quantity = ref(1);
const total = computed(() => quantity.value * 3);
const unused = computed(() => ++window.effects.getters);
// Each value depends on both of the pair before it, so that there are 2^40 ways from the last to the first.
const [ladder] = Array.from({ length: 40 }).reduce(
  ([a, b]) => [computed(() => Math.max(a.value, b.value)), computed(() => Math.min(a.value, b.value))],
  [ref(5), ref(4)],
);
const cart = useCart();
</script>

<template>
  <button type="button" class="line" :title="ladder" @click="quantity++">{{ name }} {{ total }} {{ cart.size }} in stock</button>
</template>

<style scoped>
.line {
  width: 300px;
}
</style>
