-- Which worker has an incident's job. The job itself follows from the incident. See leases.rs.
CREATE TABLE leases (
    project BIGINT NOT NULL REFERENCES projects,
    incident BIGINT NOT NULL,
    -- Empty after a failure.
    worker TEXT NOT NULL,
    -- No other worker takes the job before this time.
    expires_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    -- What the worker is doing, or why the last one failed.
    remark TEXT NOT NULL,
    PRIMARY KEY (project, incident)
);
