<script setup>
import { computed, ref } from "vue";
import { useCart } from "./cart.js";

defineProps({ name: String });
const quantity = ref(1);
const total = computed(() => quantity.value * 3);
const unused = computed(() => ++window.effects.getters);
const cart = useCart();
</script>

<template>
  <button type="button" class="line" @click="quantity++">{{ name }} {{ total }} {{ cart.size }} in stock</button>
</template>

<style scoped>
.line {
  width: 300px;
}
</style>
