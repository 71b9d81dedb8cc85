// Commits and dates.

function commitTime(commit) {
  const minutes = commitMinutes[commit];
  return minutes ? `${new Date(minutes * 60000).toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
}

const commitDate = (commit) => commitTime(commit).slice(0, 10);

/** Browsers would break a date's line at its hyphens. */
const unbrokenDates = (text) =>
  text.split(/(\d{4}-\d\d-\d\d)/).map((part, index) => (index % 2 ? element("time", {}, part) : part));

function commitLink({ index, url }) {
  const id = element("code", {}, data.commitIds[index]);
  return url ? outsideLink(url, id) : id;
}

const commitInFull = (commit) =>
  dotted(commitLink(commit), commitTime(commit.index), commitSubjects.get(commit.index));
