import type { LoadedObject } from '../../model/process.ts';
import type { GlibcBuild } from './glibc.ts';

/** From the end of the list, each object's dependencies before itself. */
function depthFirst(root: LoadedObject, others: LoadedObject[]): LoadedObject[] {
  const visited = new Set([root]);
  const order: LoadedObject[] = [];
  const stack = others.map((object) => ({ object, entered: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.entered) order.push(top.object);
    if (visited.has(top.object)) continue;
    visited.add(top.object);
    stack.push({ object: top.object, entered: true });
    for (const { object } of top.object.needs.toReversed()) {
      if (object) stack.push({ object, entered: false });
    }
  }
  return order;
}

/** The older sort: each object moves behind its last user, and a cycle is given up on. */
function behindUsers(others: LoadedObject[]): LoadedObject[] {
  const list = [...others];
  const visits = new Map<LoadedObject | undefined, number>();
  for (let at = 0; at < list.length;) {
    const object = list[at];
    visits.set(object, (visits.get(object) ?? 0) + 1);
    const lastUser = list.findLastIndex(({ needs }) =>
      needs.some((need) => need.object === object),
    );
    if (lastUser > at) list.splice(lastUser, 0, ...list.splice(at, 1));
    if (lastUser <= at || (visits.get(list[at]) ?? 0) > list.length - at) {
      at++;
      visits.clear();
    }
  }
  return list.reverse();
}

/** The order in which a search list is relocated. Its root comes last, but for ld.so itself. */
export function relocationOrder(build: GlibcBuild, root: LoadedObject, list: LoadedObject[]) {
  const others = list.filter((object) => object !== root);
  const sorted = build.sortsDepthFirst ? depthFirst(root, others) : behindUsers(others);
  const isInterpreter = ({ role }: LoadedObject) => role === 'interpreter';
  return [...sorted.filter((each) => !isInterpreter(each)), root, ...sorted.filter(isInterpreter)];
}
