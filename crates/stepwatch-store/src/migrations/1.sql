-- Times are Unix seconds. Labels are JSON objects of text. An empty branch is the main one.

CREATE TABLE projects (
    id {id},
    name TEXT NOT NULL UNIQUE,
    -- Counts the edits of the history, so that an analysis of an older one can be told from a newer.
    revision BIGINT NOT NULL DEFAULT 0,
    analysed_revision BIGINT NOT NULL DEFAULT 0,
    -- The commit that the main branch was last seen at.
    main_tip BIGINT,
    repository_url TEXT
);

-- Measured commits, and the unmeasured ones between them.
CREATE TABLE commits (
    id {id},
    project BIGINT NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    -- Git's own, where git knew the commit.
    hash TEXT,
    -- The first parent, where it is known.
    parent BIGINT,
    time BIGINT,
    subject TEXT,
    -- The order of arrival, which decides where ancestry and time do not.
    position BIGINT NOT NULL,
    UNIQUE (project, name)
);

CREATE TABLE configs (
    id {id},
    project BIGINT NOT NULL REFERENCES projects,
    labels TEXT NOT NULL,
    UNIQUE (project, labels)
);

-- What each slot of a config's tiles holds, on every branch. Slots count from 0 and never change.
CREATE TABLE series (
    config BIGINT NOT NULL REFERENCES configs,
    slot BIGINT NOT NULL,
    benchmark TEXT NOT NULL,
    metric TEXT NOT NULL,
    unit TEXT NOT NULL,
    higher_is_better BIGINT NOT NULL,
    exact BIGINT NOT NULL,
    PRIMARY KEY (config, slot)
);

CREATE TABLE runs (
    id {id},
    project BIGINT NOT NULL REFERENCES projects,
    config BIGINT NOT NULL REFERENCES configs,
    branch TEXT NOT NULL,
    commit_id BIGINT NOT NULL REFERENCES commits,
    -- The uploader's own id of the run.
    label TEXT,
    stored_at BIGINT NOT NULL,
    series_count BIGINT NOT NULL,
    sample_count BIGINT NOT NULL,
    -- The facts of all its samples, and a JSON list of the names of those that differ between them.
    facts TEXT NOT NULL,
    varying_facts TEXT NOT NULL
);
CREATE INDEX runs_by_lane ON runs (config, branch, commit_id);

-- A JSON list of labels, which tiles refer to by place. Only a run with varying facts has one.
CREATE TABLE sample_facts (
    run BIGINT NOT NULL PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    sets TEXT NOT NULL
);

-- The samples of one run for 128 slots, in the encoding of tile.rs.
CREATE TABLE tiles (
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    bucket BIGINT NOT NULL,
    data {bytes} NOT NULL,
    PRIMARY KEY (run, bucket)
);

-- A link, or a stored file. An empty benchmark is the whole run.
CREATE TABLE artifacts (
    id {id},
    run BIGINT NOT NULL REFERENCES runs ON DELETE CASCADE,
    benchmark TEXT NOT NULL,
    name TEXT NOT NULL,
    url TEXT,
    file_name TEXT,
    file_size BIGINT,
    file_sha256 TEXT,
    UNIQUE (run, benchmark, name)
);

CREATE TABLE file_chunks (
    sha256 TEXT NOT NULL,
    number BIGINT NOT NULL,
    data {bytes} NOT NULL,
    PRIMARY KEY (sha256, number)
);

CREATE TABLE renames (
    project BIGINT NOT NULL REFERENCES projects,
    old_name TEXT NOT NULL,
    new_name TEXT NOT NULL,
    PRIMARY KEY (project, old_name)
);

-- Whether a table's undeclared column is `config`, `fact` or `ignored`.
CREATE TABLE column_sorts (
    project BIGINT NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    sort TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

-- A person's word that the configs with these labels ran on another machine from this commit on.
CREATE TABLE declared_machines (
    project BIGINT NOT NULL REFERENCES projects,
    commit_id BIGINT NOT NULL REFERENCES commits,
    labels TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (project, commit_id, labels)
);

-- The record is JSON, in the form of incidents/record.rs.
CREATE TABLE incidents (
    project BIGINT NOT NULL REFERENCES projects,
    id BIGINT NOT NULL,
    state TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (project, id)
);

-- The record is JSON, in the form of issues.rs.
CREATE TABLE issues (
    project BIGINT NOT NULL REFERENCES projects,
    incident BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (project, incident)
);

-- What the data branch held when it was last read. See synced.rs.
CREATE TABLE sync_points (
    project BIGINT NOT NULL PRIMARY KEY REFERENCES projects,
    last_entry TEXT,
    offered_entry TEXT,
    state TEXT NOT NULL
);

-- What the data branch calls a run, and the file of its samples.
CREATE TABLE synced_runs (
    run BIGINT NOT NULL PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    samples_sha256 TEXT NOT NULL
);

-- How far each branch of each config has been analysed. The fingerprint, findings and memos are a
-- cache: any release may find them stale, and work them out again.
CREATE TABLE analysed_lanes (
    config BIGINT NOT NULL REFERENCES configs,
    branch TEXT NOT NULL,
    first_commit BIGINT NOT NULL REFERENCES commits,
    last_commit BIGINT NOT NULL REFERENCES commits,
    fingerprint {bytes} NOT NULL,
    findings {bytes} NOT NULL,
    PRIMARY KEY (config, branch)
);

CREATE TABLE memos (
    config BIGINT NOT NULL REFERENCES configs,
    branch TEXT NOT NULL,
    bucket BIGINT NOT NULL,
    data {bytes} NOT NULL,
    PRIMARY KEY (config, branch, bucket)
);
