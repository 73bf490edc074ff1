// A search by halves that steps over what it cannot judge.

export type Standing = 'good' | 'bad' | 'unjudged';

/** The last that is good, the first that is known to be bad, and those between them, none of which could be judged. */
interface Boundary<Item> {
  good: Item;
  bad: Item;
  unjudged: Item[];
}

/** `between` are in order, from after `good` to before `bad`. None is judged twice. */
export async function narrow<Item>(
  ends: Pick<Boundary<Item>, 'good' | 'bad'>,
  between: Item[],
  judge: (item: Item) => Promise<Standing>,
): Promise<Boundary<Item>> {
  let { good, bad } = ends;
  let left = between;
  const steppedOver = new Set<Item>();
  for (;;) {
    const open = left.filter((item) => !steppedOver.has(item));
    const middle = open[Math.floor(open.length / 2)];
    if (middle === undefined) return { good, bad, unjudged: left };
    const standing = await judge(middle);
    const at = left.indexOf(middle);
    if (standing === 'good') [good, left] = [middle, left.slice(at + 1)];
    else if (standing === 'bad') [bad, left] = [middle, left.slice(0, at)];
    else steppedOver.add(middle);
  }
}
