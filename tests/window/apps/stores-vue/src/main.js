import { createPinia } from "pinia";
import { createApp } from "vue";
import App from "./App.vue";

window.effects = { getters: 0 };
createApp(App).use(createPinia()).mount("#app");
