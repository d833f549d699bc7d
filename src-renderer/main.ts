import { mount } from 'svelte';
import './theme.css';
import './controls.css';
import App from './App.svelte';
import { applyPalette } from './theme.ts';

applyPalette(document.documentElement);
mount(App, { target: document.body });
