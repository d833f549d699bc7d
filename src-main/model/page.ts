/** Which rows of a long list are wanted. */
export interface PageRange {
  offset: number;
  limit: number;
}

export interface Page<T> {
  rows: T[];
  total: number;
  /** False when counting stopped early: there are at least `total`. */
  exact: boolean;
}
