<script>
import Line from "./Line.svelte";

let name = $state("Pears");
const basket = $state({ owner: "Ada", items: [{ id: 1 }] });
const till = {
  get price() {
    return ++window.effects.getters;
  },
};
</script>

<input bind:value={name} aria-label="Name" />
<p>{basket.owner}</p>
<Line {name} {basket} price={till.price} />
