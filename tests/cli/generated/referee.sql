SET client_min_messages = error;

-- Runs each query after each script, and gives results[script][query]: its rows as text, or its error.
-- A query is planned once, since changing rows does not discard a prepared plan.
CREATE FUNCTION results(queries jsonb, scripts jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    total int := jsonb_array_length(queries);
    refusals jsonb[];
    script text;
    result jsonb;
    of_script jsonb[];
    of_all jsonb[];
BEGIN
    FOR at IN 1..total LOOP
        BEGIN
            EXECUTE format(
                'PREPARE q%s AS SELECT to_jsonb(ARRAY(SELECT whole::text COLLATE "C" FROM (%s) whole))',
                at, queries ->> (at - 1));
        EXCEPTION WHEN OTHERS THEN
            refusals[at] := jsonb_build_object('code', SQLSTATE, 'message', SQLERRM);
        END;
    END LOOP;
    FOR script IN SELECT jsonb_array_elements_text(scripts) LOOP
        EXECUTE script;
        of_script := '{}';
        FOR at IN 1..total LOOP
            result := refusals[at];
            IF result IS NULL THEN
                BEGIN
                    EXECUTE 'EXECUTE q' || at INTO result;
                EXCEPTION WHEN OTHERS THEN
                    result := jsonb_build_object('code', SQLSTATE, 'message', SQLERRM);
                END;
            END IF;
            of_script := array_append(of_script, result);
        END LOOP;
        of_all := array_append(of_all, to_jsonb(of_script));
    END LOOP;
    EXECUTE 'DEALLOCATE ALL';
    RETURN to_jsonb(of_all);
END $$;

-- Stores the same rows in another order, and leaves the planner other ways to join and group them.
CREATE PROCEDURE reshuffle(seed float8) LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    PERFORM setseed(seed);
    -- Foreign keys are not checked while rows are out.
    SET LOCAL session_replication_role = replica;
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1 LOOP
        EXECUTE format(
            'WITH gone AS (DELETE FROM %I RETURNING *) INSERT INTO %I SELECT * FROM gone ORDER BY random()', name, name);
    END LOOP;
    FOREACH name IN ARRAY ARRAY['hashagg', 'hashjoin', 'mergejoin', 'nestloop', 'sort'] LOOP
        PERFORM set_config('enable_' || name, (random() < 0.6)::text, true);
    END LOOP;
    EXECUTE 'DISCARD PLANS';
END $$;

-- The rows of all tables, as INSERT statements on one line.
CREATE FUNCTION inserts() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    name text;
    statement text;
    script text := '';
BEGIN
    FOREACH name IN ARRAY ARRAY['shops', 'sales', 'visits', 'badges'] LOOP
        EXECUTE format(
            $query$SELECT 'INSERT INTO %s VALUES ' || string_agg('(' || (
                SELECT string_agg(quote_nullable(value), ', ') FROM json_each_text(to_json(own))) || ')', ', ') || '; '
            FROM %I own$query$, name, name) INTO statement;
        script := script || coalesce(statement, '');
    END LOOP;
    RETURN script;
END $$;

-- An index would hide the order in which rows are stored, and a cache would take equal values for the same.
SET enable_indexscan = off;
SET enable_bitmapscan = off;
SET enable_memoize = off;

-- PostgreSQL 15 stops a window early by a condition on its count, and keeps that result when an outer value in the
-- condition changes. Without these support functions it does not try.
UPDATE pg_proc SET prosupport = 0 WHERE proname IN ('count', 'rank', 'dense_rank', 'row_number');
