package page

// Resize is a drag of the left edge of something that is anchored on its right.
// Its Value is the width that the edge's parent should take, in thousandths of the window's.
const Resize Kind = "resize"
