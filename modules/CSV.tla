---- MODULE CSV ----
CSVRead(columns, separator, file) == BuiltIn(TRUE)
CSVRecords(file) == BuiltIn(TRUE)

\* Unsupported: a spec writes no file.
CSVWrite(template, values, file) == BuiltIn(TRUE)
CSVWriteRecord(record, separator, headers, file) == BuiltIn(TRUE)
====
