import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge } from '../app/protocol/bridge.ts';
import { CHANNELS } from './channels.ts';

/** The listener gets the value alone: the IPC event would hand the page `ipcRenderer`. */
function subscribe<T>(channel: string, listener: (value: T) => void): void {
  ipcRenderer.on(channel, (_event, value: T) => listener(value));
}

const bridge: Bridge = {
  call: (method, request) => ipcRenderer.invoke(CHANNELS.call, method, request),
  onEvent: (listener) => subscribe(CHANNELS.event, listener),
  saveSvg: (name, svg) => ipcRenderer.invoke(CHANNELS.saveSvg, name, svg),
  copy: (text) => ipcRenderer.invoke(CHANNELS.copy, text),
  desktop: {
    choose: (what) => ipcRenderer.invoke(CHANNELS.choose, what),
    pathOfDropped: (file) => webUtils.getPathForFile(file),
    onMenu: (listener) => subscribe(CHANNELS.menu, listener),
  },
};

contextBridge.exposeInMainWorld('linkscope', bridge);
