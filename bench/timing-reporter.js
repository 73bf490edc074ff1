/** Prints the times of each kind of test as JSON. A test lasts from the end of the one before to its own end. */
export default class TimingReporter {
  #times = {};
  #last = performance.now();

  onTestEnd(test, result) {
    if (result.status !== 'passed') console.error(result.error?.message);
    const now = performance.now();
    const own = test.annotations.find(({ type }) => type === 'ms');
    (this.#times[test.title.split(' ')[0]] ??= []).push(own ? Number(own.description) : now - this.#last);
    this.#last = now;
  }

  onEnd() {
    console.log(JSON.stringify(this.#times));
  }

  printsToStdio() {
    return true;
  }
}
