from django.db import connection

# Rows of these are never deleted in bulk.
FEW_ROWS = {"accounts_user", "agents_agent", "agents_judgeversion", "agents_rubricversion"}
UNINDEXED = """
    SELECT conrelid::regclass::text, confrelid::regclass::text FROM pg_constraint
    WHERE contype = 'f' AND connamespace = 'public'::regnamespace AND NOT EXISTS (
        SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[1]
    )
"""


def test_deleting_a_row_never_reads_a_whole_table_for_references_to_it(db):
    with connection.cursor() as cursor:
        cursor.execute(UNINDEXED)
        unindexed = cursor.fetchall()
    assert [(table, target) for table, target in unindexed if target not in FEW_ROWS] == []
