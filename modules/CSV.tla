---- MODULE CSV ----
\* Names only: evaluating any of these is unsupported.
CSVWrite(template, values, file) == BuiltIn
CSVWriteRecord(record, separator, headers, file) == BuiltIn
CSVRead(columns, separator, file) == BuiltIn
CSVRecords(file) == BuiltIn
====
