---- MODULE IOUtils ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE Reductions

IOEnv == BuiltIn
atoi(digits) == BuiltIn
zeroPadN(n, width) == ReduceSet(LAMBDA text, place : "0" \o text, ToString(n), (Len(ToString(n)) + 1)..width)

\* Unsupported: a spec can neither write files nor run programs.
IOSerialize(value, file, compress) == BuiltIn
IODeserialize(file, compressed) == BuiltIn
Serialize(value, file, options) == BuiltIn
Deserialize(file, options) == BuiltIn
IOExec(command) == BuiltIn
IOEnvExec(environment, command) == BuiltIn
IOExecTemplate(template, arguments) == BuiltIn
IOEnvExecTemplate(environment, template, arguments) == BuiltIn
====
