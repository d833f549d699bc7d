/** Every IPC channel between the page and the main process. */
export const CHANNELS = {
  call: 'linkscope:call',
  event: 'linkscope:event',
  menu: 'linkscope:menu',
  choose: 'linkscope:choose',
  saveSvg: 'linkscope:save-svg',
  copy: 'linkscope:copy',
} as const;
