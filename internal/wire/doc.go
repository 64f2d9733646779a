// Package wire turns requests into HBase's frames and frames into results.
//
// Messages that are sent or received once per row are written and read with
// protowire, straight to and from pooled buffers; the rest use package pb.
// Tests hold the field numbers here to those in package pb.
//
// Decoders trust nothing: bad input gives an error that matches
// hbase.ErrMalformedReply, and they allocate in proportion to bytes received,
// never to a count or length that those bytes claim.
package wire
