import * as v from 'valibot';

/** What the graph shows of a process. The window, its export and `linkscope graph` all draw it. */
export const PictureOptionsSchema = v.object({
  lens: v.string(),
  trace: v.nullable(v.string()),
  /** Ids of the folds that the user toggled away from their default. */
  toggledFolds: v.array(v.string()),
  /** The object whose other needs and users are drawn. */
  selected: v.optional(v.nullable(v.number())),
  /** Draws every need, and not only the first that led to each library. */
  allNeeds: v.optional(v.boolean()),
});
