export type { InstallReport as FolderReport } from '../model/install.ts';
