// Commits and dates.

function commitTime(commit) {
  const minutes = commitMinutes[commit];
  return minutes ? `${new Date(minutes * 60000).toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
}

const commitDate = (commit) => commitTime(commit).slice(0, 10);

function commitLink({ index, url }) {
  const id = element("code", {}, data.commitIds[index]);
  return url ? outsideLink(url, id) : id;
}

const commitInFull = (commit) =>
  dotted(commitLink(commit), commitTime(commit.index), commitSubjects.get(commit.index));
