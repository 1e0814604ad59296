//! The flags that the command and the viewer share.
