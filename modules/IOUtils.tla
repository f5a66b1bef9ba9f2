---- MODULE IOUtils ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE Reductions

IOEnv == BuiltIn
atoi(digits) == BuiltIn
zeroPadN(n, width) == ReduceSet(LAMBDA text, place : "0" \o text, ToString(n), (Len(ToString(n)) + 1)..width)


IOSerialize(value, file, compress) == BuiltIn(TRUE)
IODeserialize(file, compressed) == BuiltIn(TRUE)
Serialize(value, file, options) == BuiltIn(TRUE)
Deserialize(file, options) == BuiltIn(TRUE)
IOExec(command) == BuiltIn(TRUE)
IOEnvExec(environment, command) == BuiltIn(TRUE)
IOExecTemplate(template, arguments) == BuiltIn(TRUE)
IOEnvExecTemplate(environment, template, arguments) == BuiltIn(TRUE)
====
