----------------------------- MODULE CacheBroken ----------------------------
(* A miss goes straight to the disk, even while another cache holds a newer  *)
(* value. The next read is stale, which is no step of Store.tla.             *)
EXTENDS Cache

FillWithoutWaiting(c, k) == CopyFromDisk(c, k)
=============================================================================
