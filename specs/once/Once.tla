-------------------------------- MODULE Once --------------------------------
(* Threads share an object that the first of them to need it builds. They  *)
(* take the lock only when they find it missing, and must then look again. *)
EXTENDS Naturals, Sequences
CONSTANTS Threads, LooksAgain

(* --algorithm Once {
  variables object = 0, builds = 0, locked = FALSE;

  define { BuiltOnce == builds <= 1 }

  macro Acquire(lock) { await ~lock; lock := TRUE }

  procedure Build() {
    take:    Acquire(locked);
    relook:  if (object = 0 \/ ~LooksAgain) {
    build:     builds := builds + 1;
               object := builds
             };
    release: locked := FALSE;
             return
  }

  fair process (Thread \in Threads)
    variable mine = 0;
  {
    look: if (object = 0) { call Build() };
    use:  mine := object
  }
} *)

AllShare == \A t \in Threads : pc[t] = "Done" => mine[t] = 1
=============================================================================
