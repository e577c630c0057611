<script lang="ts">
import Card from "./Card.svelte";
import Gallery from "./Gallery.svelte";

const fruits: string[] = ["Apples", "Pears"];

function checkOut() {
  throw new Error("The till is closed");
}
</script>

<main>
  <h1>Shop</h1>
  <Card title="Basket">
    <p>Free delivery</p>
  </Card>
  <ul>
    <li>First</li>
    <li>Second</li>
    {#each fruits as fruit}
      <li>{fruit}</li>
    {/each}
  </ul>
  <button type="button" onclick={checkOut}>Check out</button>
  <Gallery />
</main>
