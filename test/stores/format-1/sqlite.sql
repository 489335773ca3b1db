BEGIN TRANSACTION;
CREATE TABLE "mcp_test_format" (version INTEGER NOT NULL);
INSERT INTO "mcp_test_format" VALUES(1);
CREATE TABLE "mcp_test_records" (
        scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, version TEXT NOT NULL,
        expires_at INTEGER, PRIMARY KEY (scope, key));
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','call:QmOqfYx5tpD9NbUNuRLAuLNwnoy8x-Pf_zEykJeXn-4','{"fingerprint":"_kS0kOKXwFI8Khzlkfx7OwZLWtPyrEY0UjaFOSaA3l0","at":1798231524413,"result":{"content":[{"type":"text","text":"{\"id\":\"841ecf86c84ec1e28bdc77f140625995ae3f\"}"}],"structuredContent":{"id":"841ecf86c84ec1e28bdc77f140625995ae3f"}}}','BLwYSQw00xOr-5WF1',9999999999999);
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','data:~00e9 00201','{"n":1}','BLwYSQw00xOr-5WF1',NULL);
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','handle:note:841ecf86c84ec1e28bdc77f140625995ae3f','{"value":"kept","touchedAt":1798231524418}','BLwYSQw00xOr-5WF1',9999999999999);
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','call:8g8GDKLbRTkaFGjHKuuuOv0yBWn2usSOvq5eO-9J50g','{"fingerprint":"RBNvo1WzZ4oRRq0W9-hknpT7T8If536DEMBg9hyq_4o","at":1798231524425}','BLwYSQw00xOr-5WF2',9999999999999);
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','call:8zI4DME3auhnvr1SWOYX94F22sRfedy8mXTZouCUGA0','{"fingerprint":"RBNvo1WzZ4oRRq0W9-hknpT7T8If536DEMBg9hyq_4o","at":1798231524465,"task":"88ba8545a9c57aeeaa820267294b6a6b8572"}','BLwYSQw00xOr-5WF4',9999999999999);
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','tasks','["88ba8545a9c57aeeaa820267294b6a6b8572"]','BLwYSQw00xOr-5WF4',9999999999999);
INSERT INTO "mcp_test_records" VALUES('zseEWUcu7YufRiXxVf1wWtkG6uU1KnafXJpKB1q3514','task:88ba8545a9c57aeeaa820267294b6a6b8572','{"status":"completed","tool":"report","args":{},"auth":{"subject":"ann","scopes":[],"claims":{}},"key":"8zI4DME3auhnvr1SWOYX94F22sRfedy8mXTZouCUGA0","isWrite":true,"canAsk":false,"attempts":1,"createdAt":1798231524465,"updatedAt":1798231524469,"result":{"content":[{"type":"text","text":"{\"status\":\"completed\",\"result\":\"reported\"}"}],"structuredContent":{"status":"completed","result":"reported"}}}','BLwYSQw00xOr-5WF5',9999999999999);
CREATE INDEX "mcp_test_expiry" ON "mcp_test_records" (expires_at) WHERE expires_at NOT NULL;
COMMIT;
