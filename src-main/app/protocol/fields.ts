import * as v from 'valibot';

export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const page = { offset: count, limit: v.pipe(count, v.maxValue(1000)) };
export const text = v.pipe(v.string(), v.maxLength(65_536));
