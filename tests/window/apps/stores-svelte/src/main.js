import { mount } from "svelte";
import App from "./App.svelte";

window.effects = { getters: 0 };
mount(App, { target: document.getElementById("app") });
