/** The variable in which the command line gives Electron its Startup, as JSON. */
export const STARTUP_VARIABLE = 'LINKSCOPE_STARTUP';

/** Electron's answer on stdout once the page is shown. If it ends before this, it cannot run here. */
export const WINDOW_OPEN = 'linkscope: the window is open\n';
