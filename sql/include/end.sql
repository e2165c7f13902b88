\set ECHO none
RESET ROLE;
DROP SCHEMA scratch CASCADE;
TRUNCATE fixedwidth_loads, fixedwidth_rejects;
\set ECHO all
