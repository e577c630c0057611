<script>
import Line from "./Line.vue";

export default { components: { Line }, data: () => ({ open: true }) };
</script>

<template>
  <main><Line name="Pears" /></main>
</template>
