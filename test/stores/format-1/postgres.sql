CREATE FUNCTION public.mcp_test_commit(owner text, new_version text, checks jsonb, writes jsonb) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
    DECLARE
      item jsonb;
      clock bigint;
    BEGIN
      -- An absent key has no row to lock, so lock names: 64 per user at most, always in order.
      PERFORM pg_advisory_xact_lock(hashtext('"mcp_test_records"' || owner), slot) FROM (
        SELECT DISTINCT hashtext(touched ->> 'key') & 63 AS slot
        FROM jsonb_array_elements(checks || writes) touched ORDER BY slot) slots;
      clock := extract(epoch FROM clock_timestamp()) * 1000;
      FOR item IN SELECT jsonb_array_elements(checks) LOOP
        IF item ->> 'version' IS DISTINCT FROM (
          SELECT version FROM "mcp_test_records"
          WHERE scope = owner AND key = item ->> 'key' AND coalesce(expires_at > clock, true)
        ) THEN RETURN false; END IF;
      END LOOP;
      FOR item IN SELECT jsonb_array_elements(writes) LOOP
        IF item ->> 'value' IS NULL THEN
          DELETE FROM "mcp_test_records" WHERE scope = owner AND key = item ->> 'key';
        ELSE
          INSERT INTO "mcp_test_records" VALUES
            (owner, item ->> 'key', item ->> 'value', new_version, clock + (item ->> 'ttlMs')::numeric)
          ON CONFLICT (scope, key) DO UPDATE SET
            value = excluded.value, version = excluded.version, expires_at = excluded.expires_at;
        END IF;
      END LOOP;
      RETURN true;
    END $$;
CREATE UNLOGGED TABLE public.mcp_test_counts (
    scope text NOT NULL,
    key text NOT NULL,
    hits integer NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.mcp_test_format (
    version integer NOT NULL
);
CREATE TABLE public.mcp_test_records (
    scope text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    version text NOT NULL,
    expires_at bigint
);
INSERT INTO public.mcp_test_format VALUES (1);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'data:~00e9 00201', '{"n":1}', 'BLwYSQw00xOr-5WFf', NULL);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'call:QmOqfYx5tpD9NbUNuRLAuLNwnoy8x-Pf_zEykJeXn-4', '{"fingerprint":"_kS0kOKXwFI8Khzlkfx7OwZLWtPyrEY0UjaFOSaA3l0","at":1798231525696,"result":{"content":[{"type":"text","text":"{\"id\":\"039d71bdf8e5eee0aa195cbf550c68fdc393\"}"}],"structuredContent":{"id":"039d71bdf8e5eee0aa195cbf550c68fdc393"}}}', 'BLwYSQw00xOr-5WFf', 9999999999999);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'handle:note:039d71bdf8e5eee0aa195cbf550c68fdc393', '{"value":"kept","touchedAt":1798231525703}', 'BLwYSQw00xOr-5WFf', 9999999999999);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'call:8g8GDKLbRTkaFGjHKuuuOv0yBWn2usSOvq5eO-9J50g', '{"fingerprint":"RBNvo1WzZ4oRRq0W9-hknpT7T8If536DEMBg9hyq_4o","at":1798231525708}', 'BLwYSQw00xOr-5WFg', 9999999999999);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'call:8zI4DME3auhnvr1SWOYX94F22sRfedy8mXTZouCUGA0', '{"fingerprint":"RBNvo1WzZ4oRRq0W9-hknpT7T8If536DEMBg9hyq_4o","at":1798231525717,"task":"57c039c064cde7442701a331fc108bc3e014"}', 'BLwYSQw00xOr-5WFi', 9999999999999);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'tasks', '["57c039c064cde7442701a331fc108bc3e014"]', 'BLwYSQw00xOr-5WFi', 9999999999999);
INSERT INTO public.mcp_test_records VALUES ('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514', 'task:57c039c064cde7442701a331fc108bc3e014', '{"status":"completed","tool":"report","args":{},"auth":{"subject":"ann","scopes":[],"claims":{}},"key":"8zI4DME3auhnvr1SWOYX94F22sRfedy8mXTZouCUGA0","isWrite":true,"canAsk":false,"attempts":1,"createdAt":1798231525717,"updatedAt":1798231525720,"result":{"content":[{"type":"text","text":"{\"status\":\"completed\",\"result\":\"reported\"}"}],"structuredContent":{"status":"completed","result":"reported"}}}', 'BLwYSQw00xOr-5WFj', 9999999999999);
ALTER TABLE ONLY public.mcp_test_counts
    ADD CONSTRAINT mcp_test_counts_pkey PRIMARY KEY (scope, key);
ALTER TABLE ONLY public.mcp_test_format
    ADD CONSTRAINT mcp_test_format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.mcp_test_records
    ADD CONSTRAINT mcp_test_records_pkey PRIMARY KEY (scope, key);
CREATE INDEX mcp_test_records_expires_at_idx ON public.mcp_test_records USING btree (expires_at) WHERE (expires_at IS NOT NULL);
