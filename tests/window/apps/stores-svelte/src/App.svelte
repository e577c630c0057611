<script>
import { readable } from "svelte/store";
import Line from "./Line.svelte";

let name = $state("Pears");
const basket = $state({ owner: "Ada", items: [{ id: 1 }] });
const till = {
  get price() {
    return ++window.effects.getters;
  },
};
const feed = readable(0, () => void window.effects.getters++);
const tax = $derived.by(() => ++window.effects.getters);
const size = $derived(basket.items.length);
</script>

<input bind:value={name} aria-label="Name" />
<p>{basket.owner}</p>
<Line {name} {basket} price={till.price} feed={$feed} {tax} {size} twice={size * 2} later={tax * 2} />
