"""What the scene remembers of searches and families."""


class SceneProperties:
    pass


CLASSES = ()
