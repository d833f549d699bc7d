import * as v from 'valibot';

/** What the graph shows of a process. The window, its export and `linkscope graph` all draw it. */
export const PictureOptionsSchema = v.object({
  lens: v.string(),
  trace: v.nullable(v.string()),
  /** Ids of the folds that the user toggled away from their default. */
  toggledFolds: v.array(v.string()),
});
