<script>
const { name } = $props();
let quantity = $state(1);
const total = $derived(quantity * 3);
</script>

<button type="button" class="line" onclick={() => quantity++}>{name} {total} in stock</button>

<style>
.line {
  width: 300px;
}
</style>
