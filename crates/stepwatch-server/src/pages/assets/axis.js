// The axis of commits that the graphs of a page share, with its zoom and its cursor.

const LEAST_COMMITS = 4;

class CommitAxis extends EventTarget {
  /** `usual` is the range that is shown unless the address names another. */
  constructor(commits, usual = [0, commits.length - 1]) {
    super();
    Object.assign(this, { commits, usual, cursor: null, selection: null });
    const [from, to] = ["from", "to"].map((end, at) => this.placeOf(view.get(end)) ?? usual[at]);
    [this.from, this.to] = from <= to ? [from, to] : usual;
    this.pinned = this.placeOf(view.get("commit"));
  }

  placeOf(id) {
    const exact = this.commits.findIndex(({ commit }) => commit === id);
    const place =
      exact < 0 && id?.length >= 7 ? this.commits.findIndex(({ commit }) => commit.startsWith(id)) : exact;
    return place < 0 ? null : place;
  }

  get isWhole() {
    return this.from === 0 && this.to === this.commits.length - 1;
  }

  /** A range that overhangs an end is moved, and not cut. */
  zoomTo(from, to) {
    const last = this.commits.length - 1;
    const width = clamp(Math.round(to - from), Math.min(LEAST_COMMITS - 1, last), last);
    this.from = clamp(Math.round(from), 0, last - width);
    this.to = this.from + width;
    const isUsual = this.from === this.usual[0] && this.to === this.usual[1];
    const idAt = (place) => (isUsual ? null : this.commits[place].commit);
    view.set({ from: idAt(this.from), to: idAt(this.to) });
    this.dispatchEvent(new Event("zoom"));
  }

  zoomBy(factor) {
    const middle = this.cursor ?? (this.from + this.to) / 2;
    const half = ((this.to - this.from + 1) * factor) / 2;
    this.zoomTo(middle - half, middle + half);
  }

  showAll() {
    this.zoomTo(0, this.commits.length - 1);
  }

  point(cursor, selection = null) {
    Object.assign(this, { cursor, selection });
    this.dispatchEvent(new Event("cursor"));
  }

  pin(place) {
    this.pinned = place;
    view.set({ commit: this.commits[place]?.commit });
    this.dispatchEvent(new Event("pin"));
  }

  controls() {
    addKey("← →", "In a graph: move from point to point");
    addKey("+ -", "In a graph: zoom in or out; dragging zooms too");
    addKey("0", "In a graph: show all");
    addKey("Space", "In a graph: keep the point's details");
    const all = button("Show all", () => this.showAll());
    const update = () => (all.disabled = this.isWhole);
    on(this, "zoom", update);
    update();
    const zoom = (sign, label, factor) => button(sign, () => this.zoomBy(factor), { "aria-label": label });
    return [zoom("+", "Zoom in", 0.5), zoom("−", "Zoom out", 2), all];
  }
}
