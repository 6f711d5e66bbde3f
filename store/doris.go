package store

// DorisCopies maps each file that this workspace has begun to copy to Doris to the database that got it.
var DorisCopies = NewBucket[string]("doris_copies")
