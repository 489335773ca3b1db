/** One transaction. The lock makes replicas that start together take turns. */
export const schema = `
  SELECT pg_advisory_xact_lock(hashtext('help desk schema'));
  CREATE TABLE IF NOT EXISTS api_keys (
    sha256 text PRIMARY KEY,
    owner text NOT NULL,
    role text NOT NULL,
    revoked boolean NOT NULL DEFAULT false
  );
  CREATE TABLE IF NOT EXISTS tickets (
    id serial PRIMARY KEY,
    requester text NOT NULL,
    subject text NOT NULL,
    body text NOT NULL,
    status text NOT NULL DEFAULT 'open',
    message_id text UNIQUE
  );
  CREATE TABLE IF NOT EXISTS replies (
    id serial PRIMARY KEY,
    ticket integer NOT NULL REFERENCES tickets,
    author text NOT NULL,
    body text NOT NULL
  );
  CREATE INDEX IF NOT EXISTS replies_by_ticket ON replies (ticket);
  CREATE TABLE IF NOT EXISTS audit (
    id bigserial PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    name text NOT NULL,
    outcome text NOT NULL
  );
`;
