/** `*`, `?`, or a class such as `[a-z]` or `[!_]`. */
export const WILDCARD = /\*|\?|\[[!^]?[^\][]+\]/;

const TOKEN = new RegExp(`${WILDCARD.source}|[^]`, 'g');

type Step = '*' | ((character: string) => boolean);

function classStep(token: string): Step {
  const isNegated = /^\[[!^]./.test(token);
  const members = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/([^])(?:-([^]))?/g)];
  return (character) =>
    isNegated !== members.some(([, low = '', high = low]) => character >= low && character <= high);
}

function stepOf(token: string): Step {
  if (token === '*') return '*';
  if (token === '?') return () => true;
  return token.length > 1 ? classStep(token) : (character) => character === token;
}

/** Matches whole texts. Only the last `*` is ever retried, so no pattern takes exponential time. */
export function globMatcher(glob: string): (text: string) => boolean {
  const steps = (glob.replace(/\*+/g, '*').match(TOKEN) ?? []).map(stepOf);
  return (text) => {
    let next = 0;
    let afterStar = -1;
    let starEnd = 0;
    for (let at = 0; at < text.length;) {
      const step = steps[next];
      if (step === '*') {
        afterStar = ++next;
        starEnd = at;
        if (next === steps.length) return true;
      } else if (step?.(text.charAt(at))) {
        next++;
        at++;
      } else if (afterStar < 0) {
        return false;
      } else {
        next = afterStar;
        at = ++starEnd;
      }
    }
    return next + (steps[next] === '*' ? 1 : 0) === steps.length;
  };
}
