//! The ways in which a load is expected to fail.

/// Its text is a task's `message`, and names the path.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Failure {
    #[error("Nothing can be loaded, because the path is empty.")]
    EmptyPath,
    #[error("\"{0}\" does not exist, or is not a resource.")]
    Missing(String),
    #[error("\"{path}\" is not a {expected}.")]
    WrongType { path: String, expected: String },
    #[error("\"{0}\" could not be loaded. It is damaged, or a file that it needs is missing.")]
    Broken(String),
    #[error("\"{0}\" is a scene that cannot be instantiated.")]
    NotInstantiable(String),
    #[error("\"{0}\" cannot be a loading screen, because it holds no KitCutScene.")]
    NoCutScene(String),
}
