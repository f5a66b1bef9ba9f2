---- MODULE CSV ----
CSVRead(columns, separator, file) == BuiltIn(TRUE)
CSVRecords(file) == BuiltIn(TRUE)



CSVWrite(template, values, file) == BuiltIn(TRUE)
CSVWriteRecord(record, separator, headers, file) == BuiltIn(TRUE)
====
