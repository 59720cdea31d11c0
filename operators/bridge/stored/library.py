"""What the scene remembers of the library of takes and its graph."""


class SceneProperties:
    pass


CLASSES = ()
