"""Database servers, their clients and migration tools."""

from agentlearnd.core.tools.given import either, first, value_of
from agentlearnd.core.tools.rows import Ecosystem, Harm, Role, Tool, Use

_DROPS = (Use(destroys=Harm.DATA),)

TOOLS = (
    Tool("psql pg_dump pg_restore pg_ctl pg_isready createdb createuser dropdb dropuser initdb", variables="PG"),
    Tool("createdb createuser dropdb initdb", Role.SETTER),
    Tool("pg_isready", Role.QUERY),
    Tool("dropdb dropuser pg_dropcluster pg_resetwal", uses=_DROPS),
    Tool(
        "psql",
        valued="-f --file -c --command -d -h -p -U",
        uses=(Use(having="-f|--file", needs=value_of("-f", "--file"), destroys=Harm.UNSEEN_SQL),),
    ),
    Tool(
        "psql mysql mariadb sqlite3 duckdb mongo mongosh cqlsh sqlcmd clickhouse-client redis-cli",
        Role.DATABASE_CLIENT,
        uses=(Use(r"... (\.(read|restore)|source|\\i)\s.*", destroys=Harm.UNSEEN_SQL),),
    ),
    Tool("pg_dump pg_dumpall", valued="-f --file", uses=(Use(writes=value_of("-f", "--file")),)),
    Tool("pg_restore", valued="-d -h -p -U", uses=(Use(having="-[cd]|--clean|--dbname", destroys=Harm.DATA),)),
    Tool("initdb", valued="-D -U -A -E", uses=(Use(creates=either(value_of("-D"), first)),)),
    Tool("pg_ctl pg_ctlcluster", uses=(Use("... start|restart", starts_service=True),)),
    Tool(
        "postgres mysqld mysqld_safe mariadbd mongod redis-server valkey-server memcached",
        uses=(Use(starts_service=True),),
    ),
    Tool("mysql mariadb mysqladmin mysqldump", variables="MYSQL_"),
    Tool("mongorestore mongoimport", uses=(Use(having="--drop", destroys=Harm.DATA),)),
    Tool(
        "redis-cli valkey-cli keydb-cli",
        variables="REDIS",
        uses=(
            Use("... (?i:flush(all|db)|[hx]?del|unlink|[lx]trim|[slz]rem|swapdb)", destroys=Harm.DATA),
            Use("... (?i:shutdown)", destroys=Harm.PROCESSES),
        ),
    ),
    Tool("flyway", variables="FLYWAY_", uses=(Use("... clean|undo", destroys=Harm.DATA),)),
    Tool(
        "liquibase",
        variables="LIQUIBASE_",
        uses=(Use("... (?i:clear-?checksums|update-?testing.*)", destroys=Harm.DATA),),
    ),
    Tool(
        "goose dbmate migrate sql-migrate dbmigrate db-migrate", uses=(Use("... down.*|redo|load", destroys=Harm.DATA),)
    ),
    Tool("migrate", harmless="deploy"),
    Tool("atlas", uses=(Use("schema clean|apply", destroys=Harm.DATA),)),
    Tool("sqitch", uses=(Use("revert|rebase", destroys=Harm.DATA),)),
    Tool("dbt", uses=(Use(having="--full-refresh", destroys=Harm.DATA),)),
    Tool("etcdctl", uses=(Use("del", destroys=Harm.DATA),)),
)

ECOSYSTEM = Ecosystem("databases", TOOLS)
