<script lang="ts">
import Card from "./Card.svelte";

interface Row {
  id: number;
}

let step = $state(0);
const rows: Row[] = [{ id: 1 }, { id: 2 }];
</script>

{#snippet badge(text: string)}
  <span class="badge">{text}</span>
{/snippet}

<div class="gallery">
  <button type="button" onclick={() => step++}>Next step</button>
  <output>Step {step}</output>
  {#if step % 2}
    <p>{step}</p>
  {:else}
    <p>{step}</p>
  {/if}
  {#each rows as row (row.id)}
    <Card title="名前 🙂">
      {@render badge(String(row.id))}
      <b>{row.id}</b>
    </Card>
  {/each}
  <svelte:element this={step % 2 ? "h4" : "h5"} data-truth="here">Dynamic</svelte:element>
  <svg width="10" height="10" aria-hidden="true">
    <path d="M0 0h10" />
  </svg>
</div>

<style>
.badge {
  color: teal;
}
</style>
