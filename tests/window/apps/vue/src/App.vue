<script setup>
import Card from "./Card.vue";
import Gallery from "./Gallery.vue";

const fruits = ["Apples", "Pears"];
const [price, tax, stock, notice] = ["9.99", "1.20", "In stock", "<b>Raw</b>"];

function checkOut() {
  throw new Error("The till is closed");
}
</script>

<template>
  <main>
    <h1>Shop</h1>
    <Card title="Basket">
      <p>Free delivery</p>
    </Card>
    <Card title="Wishes" />
    <!-- <li>Second</li> -->
    <ul>
      <li>First</li>
      <li>Second</li>
      <li v-for="fruit in fruits" :key="fruit">{{ fruit }}</li>
    </ul>
    <div>
      <span>{{ price }}</span>
      <span>{{ tax }}</span>
    </div>
    <em v-if="fruits.length > 1">{{ stock }}</em>
    <em v-else>{{ price }}</em>
    <div class="notice" v-html="notice" />
    <button type="button" @click="checkOut">Check out</button>
    <Gallery />
  </main>
</template>
