//! JavaScript values as JSON, with a depth limit: the model chooses how deep its arguments go.

use napi::bindgen_prelude::{
    Array, FromNapiValue, JsObjectValue, Object, TypeName, ValidateNapiValue,
};
use napi::{Error, JsValue, Result, Unknown, ValueType, check_status, sys};
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};

const MAX_DEPTH: usize = 64;

pub struct Json(pub Value);

impl Json {
    pub(super) fn into<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_value(self.0).map_err(|error| Error::from_reason(error.to_string()))
    }
}

impl TypeName for Json {
    fn type_name() -> &'static str {
        "Json"
    }

    fn value_type() -> ValueType {
        ValueType::Unknown
    }
}

impl ValidateNapiValue for Json {}

impl FromNapiValue for Json {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        // SAFETY: the caller vouches for both handles.
        convert(unsafe { Unknown::from_napi_value(env, value) }?, 0)
            .map(|value| Self(value.unwrap_or_default()))
    }
}

/// `None` for what JSON leaves out: `undefined`, functions and symbols.
fn convert(value: Unknown, depth: usize) -> Result<Option<Value>> {
    Ok(Some(match value.get_type()? {
        ValueType::Null => Value::Null,
        ValueType::Boolean => Value::Bool(bool::from_unknown(value)?),
        ValueType::String => Value::String(text(value)?),
        ValueType::Number => match f64::from_unknown(value)? {
            whole if whole.fract() == 0.0 && whole.abs() < 9e15 => Value::from(whole as i64),
            number => Number::from_f64(number).map_or(Value::Null, Value::Number),
        },
        ValueType::Object if depth >= MAX_DEPTH => {
            return Err(Error::from_reason(format!(
                "the call is nested more than {MAX_DEPTH} deep"
            )));
        }
        ValueType::Object if value.is_array()? => {
            let array = Array::from_unknown(value)?;
            let item =
                |index| Ok(convert(array.get_element(index)?, depth + 1)?.unwrap_or_default());
            (0..array.len()).map(item).collect::<Result<_>>()?
        }
        ValueType::Object => {
            let object = Object::from_unknown(value)?;
            let names = object.get_property_names()?;
            let mut fields = Map::new();
            for index in 0..names.get_array_length_unchecked()? {
                let name: Unknown = names.get_element(index)?;
                if let Some(field) = convert(object.get_property_unchecked(name)?, depth + 1)? {
                    fields.insert(text(name)?, field);
                }
            }
            Value::Object(fields)
        }
        _ => return Ok(None),
    }))
}

/// In one pass. napi-rs first measures the UTF-8, which holds the event loop twice as long for a
/// large Chinese file.
fn text(string: Unknown) -> Result<String> {
    let (env, value) = (string.value().env, string.raw());
    let (mut units, mut written) = (0, 0);
    // SAFETY: both handles are live, and Node writes no more than the capacity. What it writes is
    // valid UTF-8: it replaces lone surrogates, and a UTF-16 unit takes at most three bytes, so no
    // character is cut.
    unsafe {
        check_status!(sys::napi_get_value_string_utf16(
            env,
            value,
            std::ptr::null_mut(),
            0,
            &mut units
        ))?;
        let mut bytes = Vec::<u8>::with_capacity(3 * units + 1);
        let (start, capacity) = (bytes.as_mut_ptr().cast(), bytes.capacity());
        check_status!(sys::napi_get_value_string_utf8(env, value, start, capacity, &mut written))?;
        bytes.set_len(written);
        Ok(String::from_utf8_unchecked(bytes))
    }
}
