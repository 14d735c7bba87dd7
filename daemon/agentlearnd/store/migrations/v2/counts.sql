-- With its conflict target spelled out, SQLite 3.34 can read it.
DROP TRIGGER gotcha_added;
CREATE TRIGGER gotcha_added AFTER INSERT ON gotchas BEGIN
    INSERT INTO gotcha_counts VALUES (new.project, 1) ON CONFLICT (project) DO UPDATE SET total = total + 1;
END;
