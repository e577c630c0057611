<script>
const { name, feed, tax, size, twice, later } = $props();
let quantity = $state(1);
const total = $derived(quantity * 3);
</script>

<button type="button" class="line" title="{size} {twice}" ondrop={() => [feed, tax, later]} onclick={() => quantity++}>{name} {total} in stock</button>

<style>
.line {
  width: 300px;
}
</style>
