//! Finding the boxes that touch a box.

pub(crate) use brushwork_common::boxes::Boxes;
