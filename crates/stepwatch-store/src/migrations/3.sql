-- What a server needs.

-- A token without a project is for all of them, and one may name a project that has no runs yet. The scopes are a
-- JSON list. See tokens.rs.
CREATE TABLE tokens (
    id {id},
    name TEXT NOT NULL,
    project TEXT,
    scopes TEXT NOT NULL,
    sha256 TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT
);

-- A browser that is signed in.
CREATE TABLE sessions (
    sha256 TEXT NOT NULL PRIMARY KEY,
    token BIGINT NOT NULL REFERENCES tokens,
    expires_at BIGINT NOT NULL
);

-- The newest run that the last analysis saw.
ALTER TABLE projects ADD COLUMN analysed_run BIGINT NOT NULL DEFAULT 0;
UPDATE projects SET analysed_run = coalesce((SELECT max(id) FROM runs WHERE runs.project = projects.id), 0);

CREATE INDEX runs_by_project ON runs (project, id);

-- See stamps.rs.
CREATE TABLE stamps (
    project BIGINT NOT NULL REFERENCES projects,
    part TEXT NOT NULL,
    stamp BIGINT NOT NULL,
    PRIMARY KEY (project, part)
);
