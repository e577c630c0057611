<!-- Vue compiles this much static markup into one string of HTML. -->
<template>
  <h3 class="title">Imprint</h3>
  <nav class="links">
    <a class="link" href="#terms">Terms</a>
    <a class="link" href="#privacy">Privacy</a>
    <a class="link" href="#contact"><b>Contact</b> us</a>
    <br />
    <br />
  </nav>
  <p class="small">&copy; Shop</p>
  <p class="small">All rights reserved</p>
</template>
