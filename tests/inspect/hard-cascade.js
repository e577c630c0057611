// A page of the cases that a cascade is likely to get wrong. The browser says what is right.

export const HARD_CASCADE = `<link rel="alternate stylesheet" title="Large" href="data:text/css,p{font-size:40px}">
<style title="Day">.titled { top: 1px }</style>
<style title="Night">.titled { top: 2px }</style>
<style media="print">p { top: 3px }</style>
<style>
  @import url("data:text/css,.imported{top:1px;left:1px!important}") layer(vendor) supports(display: grid);
  @import url("data:text/css,.imported{right:1px}") supports(display: nonsense);
  @import url("data:text/css,.imported{bottom:1px}") print;
  @layer base, theme.dark, theme.light;
  .imported { top: 2px; left: 2px !important }
  @layer theme { .layered { top: 3px; left: 3px !important } @layer light { #layered { top: 2px; left: 2px !important } } }
  @layer base { .reverted { top: 1px } }
  @layer theme { .reverted { top: revert-layer } }

  .corner { border-top-left-radius: 1px; overflow-x: scroll } .corner { border-start-start-radius: 2px; overflow-inline: hidden }
  #corner { border-top-right-radius: 3px } .corner { border-start-end-radius: 4px; border-end-start-radius: 5px }
  #upright { writing-mode: vertical-rl; margin-right: 1px; height: 9px; border-bottom-right-radius: 1px; overflow-y: scroll }
  .upright { margin-block-start: 2px; inline-size: 8px; border-start-end-radius: 2px; overflow-inline: hidden }
  #sideways { writing-mode: sideways-lr; margin-bottom: 1px } .sideways { margin-inline-start: 2px }
  .mixed { margin-left: 1px; margin-inline: 2px; padding: var(--gap, 3px); padding-top: 4px }
  .reset { top: 1px } .reset { all: unset; left: 2px }

  .nest, #absent { top: 1px; & > b { top: 2px } @media (width > 1px) { left: 1px } right: 1px; main & { bottom: 1px } }
  .nest.nest { left: 2px; right: 2px; bottom: 2px } .nest > b.inner { top: 3px }
  :nth-child(n of .nth, #absent) { top: 1px } .nth.nth.nth { top: 2px } :not(#absent).nth { left: 1px } .nth:has(> b) { left: 2px }

  @scope (.card) to (.content) { b { top: 1px } :scope { top: 2px } & > i { top: 3px } left: 1px; }
  @scope (.card) { :scope > .content b { right: 1px } :scope.outer u { top: 4px } }
  @scope (.card) to (:scope > .content) { b { bottom: 1px } }
  @scope (.absent) { @scope (.card) { b { left: 5px } } }
  .outer { @scope (.content) { b { margin: 1px } } }
  .absent { @scope (.content) { b { padding: 1px } } }

  .box { container: box / inline-size; width: 300px; --tone: dark }
  @container box (width > 200px) { .asks { top: 1px } @container (width > 400px) { .asks { top: 2px } } }
  @container other (width > 0) { .asks { left: 1px } }
  @container style(--tone: dark) { .asks { right: 1px } }
  @container box (width > 200px) { x-box::part(label) { right: 1px } @scope (.box) { .asks { bottom: 1px } } }
  @starting-style { .asks { opacity: 0 } }

  x-box { top: 1px; left: 1px !important } x-box::part(label) { top: 1px; left: 1px !important } .slotted { top: 1px }
  x-box { &::part(label) { bottom: 1px } }
</style>
<main>
  <p class="titled"></p><p class="imported"></p><p class="layered" id="layered"></p><p class="reverted"></p>
  <p class="corner" id="corner"></p><p class="corner" dir="rtl"></p><p class="upright" id="upright"></p>
  <p class="sideways" id="sideways"></p><p class="mixed"></p><p class="reset"></p>
  <p class="nest"><b class="inner"></b></p><p class="nth"><b></b></p>
  <div class="card outer"><b></b><i></i><div class="content"><b></b><div class="card"><b></b><u></u></div></div></div>
  <div><style>@scope { b { top: 7px } }</style><b></b></div>
  <div class="box">
    <p class="asks"></p>
    <x-box class="wide" style="right: 1px !important">
      <template shadowrootmode="open">
        <style>
          :host { display: block; top: 2px; left: 2px !important; right: 2px !important; b { margin: 1px } }
          :host { &:host(.wide) { padding: 1px } @media (width > 1px) { margin: 2px } }
          :where(:host) { bottom: 1px } :is(:host(.wide), .absent) { opacity: 0.9 } :host(.narrow) { bottom: 2px }
          :host(.wide) b { top: 2px; left: 2px !important } :host-context(main) b { padding: 1px }
          ::slotted(.slotted) { top: 2px; left: 2px } slot { &::slotted(i) { right: 1px } }
          @container (width > 200px) { :host { z-index: 1 } ::slotted(i) { bottom: 1px } b { z-index: 2 } }
          @scope (:host) { b { order: 1 } } @scope { b { flex-grow: 1 } }
        </style>
        <b part="label"></b><slot></slot>
      </template>
      <i class="slotted"></i>
    </x-box>
  </div>
  <p class="asks"></p>
</main>
`;
